"""The lab as a static site: the same page, with Python running in the visitor's browser.

site.py puts it together and folder.py writes it. browser/ is the page that loads it all, and
pyodide/ is Python that runs only in Pyodide.
"""
