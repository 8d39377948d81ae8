"""arm.datasets"""
