"""One page that shows a whole run, and opens offline."""
