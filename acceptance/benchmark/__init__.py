"""Times slim-bridge against other SLiM servers. Run it with acceptance/run-benchmark."""
