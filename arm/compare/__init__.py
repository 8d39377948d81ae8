"""arm.compare"""
