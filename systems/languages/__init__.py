"""What is particular to a language: its word forms, stems and frequencies."""
