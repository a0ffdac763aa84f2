"""Facts: the canon, what readers propose, vetting and validity."""
