"""The built-in strategies, a subpackage for each kind. Import them only as `arm.plugins`."""
