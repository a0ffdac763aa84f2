# Its secret comes from SEARXNG_SECRET.
use_default_settings: true
search:
  formats: [json]
