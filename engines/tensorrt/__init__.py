"""The GPU backend. Only this package imports TensorRT and PyCUDA, and only when a GPU engine is requested."""
