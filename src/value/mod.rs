//! Values and their converters: the text of a cell to an argument, and a result to text.
