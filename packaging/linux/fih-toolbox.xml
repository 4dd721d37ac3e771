<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fih-project">
    <comment>FIH Toolbox project</comment>
    <icon name="fih-toolbox"/>
    <glob pattern="*.fih"/>
  </mime-type>
</mime-info>
