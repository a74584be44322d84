"""The web role's part of previews: their host names, who may enter them, and passing requests on."""
