"""What all of the stand-in's REST replies share: their shapes, their links and the quota."""
