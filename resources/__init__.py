"""Sample data and icons, installed as `fih_toolbox.resources`."""
