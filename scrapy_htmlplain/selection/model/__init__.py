"""The model that scores a page's text blocks. `training/` fits it with these same modules."""
