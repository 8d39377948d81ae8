"""arm.report"""
