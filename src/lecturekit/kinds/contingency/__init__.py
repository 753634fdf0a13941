"""Tests on tables of counts: independence, goodness of fit and Fisher's exact test."""
