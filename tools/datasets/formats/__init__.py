"""One reader per label format. Each has `read_records(files)`, and is registered in `loader.FORMATS`."""
