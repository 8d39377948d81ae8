"""arm.testing"""
