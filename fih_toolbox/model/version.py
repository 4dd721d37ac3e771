"""The version of the toolbox."""

VERSION = "0.1.0"
