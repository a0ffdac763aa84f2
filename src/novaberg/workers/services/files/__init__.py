"""The service for folders that are opened to the character. It only reads them."""
