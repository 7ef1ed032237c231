//! A SLiM client that runs a FitNesse wiki, and judges it as FitNesse does.

pub mod suite;

pub mod tables;

pub mod markup;

pub mod pages;
