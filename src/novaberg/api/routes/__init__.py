"""The routes, one module for each subject. They only translate and delegate."""
