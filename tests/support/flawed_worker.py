"""The least worker that serves a file of Python classes: `flawed_worker.py FILE [FLAW]`.

It does nothing optional. With a flaw, it breaks that one rule of the protocol.
"""

import inspect
import os
import runpy
import sys
import time

import msgpack

source, flaw = [*sys.argv[1:], None][:2]
classes = runpy.run_path(source)
requests, replies = open(3, "rb"), open(4, "wb")
objects = {}
LIMIT = int(os.environ["SLIM_BRIDGE_MAX_MESSAGE_BYTES"])


def framed(message):
    body = msgpack.packb(message)
    if len(body) > LIMIT and "returned" in message and flaw != "sends-any-result":
        raise ValueError("the result is too large")
    return len(body).to_bytes(4, "big") + body


def send(message):
    replies.write(framed(message))
    if flaw != "holds-replies":
        replies.flush()


def serve():
    """Serves requests until an answer or a refusal comes, and gives that."""
    while replies.flush() or (header := requests.read(4)):
        ((kind, body),) = msgpack.unpackb(requests.read(int.from_bytes(header, "big"))).items()
        if kind in ("answer", "refusal"):
            return kind, body
        {"run": run, "show": show, "describe": describe}[kind](body)
    if flaw == "lingers":
        time.sleep(60)
    sys.exit()


def at(kind, target):
    if kind == "new" or (kind == "static" and flaw != "skips-static"):
        return next((classes[name] for path, name in target if not path and name in classes), None)
    if kind == "sut" and flaw != "skips-sut":
        return getattr(objects[target], "sut", None)
    return objects[target] if kind == "object" else None


def accepts(method, arguments):
    try:
        inspect.signature(method).bind(*arguments)
    except TypeError:
        return callable(method) and flaw == "ignores-arity"
    return True


def find(places, names, arguments):
    for kind, target in reversed(places) if flaw == "looks-backwards" else places:
        found = at(kind, target)
        for method in [found] if kind == "new" else [getattr(found, name, None) for name in names]:
            if found is not None and accepts(method, arguments):
                return method
    return None


def decode(value):
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag == "map" and flaw != "leaves-maps":
        return {decode(key): decode(item) for key, item in content}
    if tag == "integer" and flaw != "leaves-integers":
        return int(content)
    return objects[content] if tag == "ref" else value


def encode(value):
    if isinstance(value, dict):
        return {"map": list(value.items())}
    if isinstance(value, int) and value.bit_length() > 63:
        return {"integer": str(value)}
    if isinstance(value, str) and flaw == "trims-text":
        return value.strip()
    return [encode(item) for item in value] if isinstance(value, list) else value


def step(number, lookup, arguments, keep):
    """Whether the run goes on."""
    places, names, signature, purpose, required = lookup
    method = None if {*names} & {"add", "itself", "knot"} else find(places, names, arguments)
    if not method:
        send({"missing": number})
        return not required
    try:
        if signature != 0:
            parameters = [["it", "any"]] * len(arguments)
            send({"ask": {"arguments": {"signature": 0, "method": "", "parameters": parameters}}})
            kind, arguments = serve()
            if kind == "refusal":
                raise ValueError(arguments)
        result = objects[keep] = method(*map(decode, arguments))
        reply = [None, type(result).__name__] if purpose == "make" else [encode(result), None]
        send({"returned": [number, *reply]})
    except Exception as error:
        stop = "StopTest" if "StopTest" in type(error).__name__ else None
        text = str(error)[: None if flaw == "sends-any-exception" else LIMIT // 8]
        send({"raised": {"id": number, "message": text, "stop": stop}})
        return signature == 0 and keep is None and (not stop or flaw == "ignores-stops")
    return signature == 0


def run(body):
    for number, lookup, arguments, _, keep in body["steps"]:
        if not step(number, body["lookups"][lookup], arguments, keep):
            break


def show(body):
    send({"returned": [body["id"], encode(objects[body["handle"]]), None]})


def describe(body):
    found = at(*body["place"])
    methods = [{"name": name} for name in dir(found) if not name.startswith("_")]
    send({"described": {"id": body["id"], "class": found and {"name": "it", "methods": methods}}})


for descriptor in (3, 4, 5):
    os.set_inheritable(descriptor, flaw == "leaks-a-descriptor" and descriptor == 5)
sys.stdout.reconfigure(encoding="utf-8", write_through=False, line_buffering=flaw != "holds-output")
version = 99 if flaw == "another-version" else 1
send({"hello": {"protocol": version, "language": "Plain"}})
serve()
