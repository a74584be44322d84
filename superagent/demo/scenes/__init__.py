"""One file per scene. A real model may choose otherwise than the script, so each tells what did happen."""
