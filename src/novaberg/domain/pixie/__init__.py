"""The rules of Pixie, the background mind."""
