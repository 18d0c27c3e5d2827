"""What is on the page, made of Panel's layouts, panes and widgets."""
