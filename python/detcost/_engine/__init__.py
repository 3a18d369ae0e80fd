"""One driver for the C engine's passes, and the sources of scores that it can run them on."""
