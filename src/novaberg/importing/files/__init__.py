"""From a file, folder or ZIP to records, without holding it in memory."""
