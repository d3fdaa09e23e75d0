"""The browser viewer. Python sends it frames; its JavaScript holds no rules."""
