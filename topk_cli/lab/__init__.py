"""The lab: what runs in the browser, and installing it in the site."""
