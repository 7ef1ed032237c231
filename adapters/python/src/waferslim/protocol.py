"""Some fixtures import this. It has nothing to offer, as the front end speaks SLiM."""
