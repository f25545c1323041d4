"""Detection and tracking with any trained detector: hands, wood pith, and custom objects."""
