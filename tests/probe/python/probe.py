import os
import time


class StopTest(Exception):
    pass


class Probe:
    calls = 0

    def mirror(self, text):
        return text

    def count(self):
        self.calls += 1
        return self.calls

    def fail(self, message):
        raise ValueError(message)

    def stop(self):
        raise StopTest

    def say(self, text):
        print(text)

    def query(self):
        return [{"name": "tea"}]

    def nap(self):
        time.sleep(60)

    def add(self, a: int, b: int):
        return a + b

    def itself(self):
        return self

    def knot(self):
        knot = []
        knot.append(knot)
        return knot

    def pair(self, left, right):
        return left + right

    def share(self, text):
        Probe.text = text

    @staticmethod
    def shared():
        return Probe.text

    def attach(self):
        self.sut = Probe()

    def entry(self, entries, key):
        return entries[key]

    def twice(self, number):
        return number * 2

    def flood(self, length):
        return "x" * int(length)

    def roar(self, length):
        self.fail(self.flood(length))

    def launch(self, command):
        os.system(command)
