"""The commands `arm` and `arma`."""
