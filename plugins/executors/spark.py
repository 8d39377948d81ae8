from arm.plugins.executors.serial import Serial


class Spark(Serial):
    name = "spark"
    requires = ("pyspark",)
