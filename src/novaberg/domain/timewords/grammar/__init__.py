"""Rules that read a few symbols each into `Parts`."""
