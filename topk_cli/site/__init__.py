"""Finished runs become a site: Sphinx, the ledger, the PDF, and serving."""
