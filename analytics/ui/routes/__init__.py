"""What the browser asks for outside the pages: uploads, the scene editor, clips and downloads."""
