from arm.plugins.executors.serial import Serial


class Processes(Serial):
    name = "processes"
