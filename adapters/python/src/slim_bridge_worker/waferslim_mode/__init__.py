"""waferslim's rules, in place of the native ones. Lookup order and symbols are the front end's."""
