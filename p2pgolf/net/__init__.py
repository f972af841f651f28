"""Discovery and TLS links, on trio."""
