"""One file per scene. A real model may choose otherwise than the script, so each scene tells what did happen."""
