mod cases;
mod limits;
mod patterns;
mod properties;
mod support;
