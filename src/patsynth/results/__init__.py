"""A file's patents with their labels and who decided: as rows, counts, a workbook or a page."""
