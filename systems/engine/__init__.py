"""What runs a system: devices, the cache, signatures, plug-ins and downloads."""
