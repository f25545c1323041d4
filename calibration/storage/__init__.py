"""Reading and writing of profiles, validations and target files. `docs/formats.md` describes the formats."""
