# Runs the unittest files that follow the first argument, and writes a JUnit report to that.
import importlib, os, sys, unittest
from xml.etree import ElementTree

report = ElementTree.Element("testsuite")


class Result(unittest.TextTestResult):
    def startTest(self, test):
        super().startTest(test)
        self.before = self.counts()

    def counts(self):
        failed = self.failures + self.errors + self.unexpectedSuccesses
        return len(failed), len(self.skipped + self.expectedFailures)

    def stopTest(self, test):
        owner, _, name = test.id().rpartition(".")
        case = ElementTree.SubElement(report, "testcase", classname=owner, name=name)
        for tag, before, now in zip(("failure", "skipped"), getattr(self, "before", (0, 0)), self.counts()):
            if now > before:
                ElementTree.SubElement(case, tag)
        super().stopTest(test)


def load(path):
    folder, name = os.path.split(os.path.abspath(path)[: -len(".py")])
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    sys.path.insert(0, folder)
    return unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(name))


destination, files = os.path.abspath(sys.argv[1]), sys.argv[2:]
result = unittest.TextTestRunner(resultclass=Result).run(unittest.TestSuite(map(load, files)))
ElementTree.ElementTree(report).write(destination)
sys.exit(not result.wasSuccessful())
