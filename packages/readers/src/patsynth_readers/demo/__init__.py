"""The demo corpus: US medical technology patents from PatentsView (CC BY 4.0)."""
