"""An attribute's type, wherever a Python programmer may have stated it, and whether it is input."""

from __future__ import annotations

from types import FunctionType, MemberDescriptorType

from . import pydantic_types, signatures
from .failures import is_users_file
from .hints import EMPTY, Hint, annotations_of, resolve
from .namespaces import class_member, namespaces
from .parameter_types import hint_from_value, parameter_type
from .source import attribute_annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By how a Django field's internal type ends.
_DJANGO_TYPES = {
    "AutoField": "int",
    "IntegerField": "int",
    "BooleanField": "bool",
    "FloatField": "float",
    "DecimalField": "Decimal",
    "DateField": "date",
    "DateTimeField": "datetime",
    "TimeField": "time",
    "DurationField": "timedelta",
    "UUIDField": "UUID",
}


def declared_type(cls: type, name: str) -> object:
    """A resolved annotation, or EMPTY."""
    member = class_member(cls, name)
    if isinstance(member, property) and member.fset:
        setter = signatures.of_function(member.fset, cls, bound=True)
        if setter.parameters and setter.parameters[0].annotation is not EMPTY:
            return setter.resolve(setter.parameters[0].annotation)
    if getter := _getter(member):
        method = signatures.of_function(getter, cls, bound=True)
        if method.returns is not EMPTY:
            return method.resolve(method.returns)
    if field := pydantic_types.fields_of(cls).get(name):
        hint = resolve(field.annotation, None, cls, constraints=False)
        may_be_text = name in pydantic_types.fields_that_may_read_text(cls)
        return Hint(Hint, (hint, str)) if may_be_text else hint
    for base in cls.__mro__[:-1]:
        if name in annotations_of(base):
            return resolve(annotations_of(base)[name], None, base)
    if found := instance_annotations(cls).get(name):
        return resolve(found[0], found[1], cls)
    return _column_type(member)


def is_computed(cls: type, name: str) -> bool:
    """Whether setting it would only hide what the class works out, as with a `cached_property`."""
    member = class_member(cls, name)
    kind = type(member)
    if kind is MemberDescriptorType:  # attrs makes a slot of a cached property.
        fields = vars(member.__objclass__).get("__attrs_attrs__")
        return fields is not None and all(field.name != name for field in fields)
    if any(base.__name__ == "DeferredAttribute" for base in kind.__mro__):  # A Django field.
        return bool(getattr(member.field, "generated", False))
    if kind.__name__ == "cached_property":  # Some libraries' have a `__set__`.
        return True
    return hasattr(kind, "__get__") and not hasattr(kind, "__set__")


def inferred_type(cls: type, name: str, value: object) -> object:
    """With no declaration: that of the constructor's like-named parameter, else the value's."""
    constructor = signatures.of_constructor(cls)
    for parameter in constructor.parameters:
        if parameter.name == name and parameter.annotation is not EMPTY:
            hint = constructor.resolve(parameter.annotation)
            # If the value does not fit, the constructor has made something else of it.
            if value is None or parameter_type(hint).fits(value):
                return hint
    return hint_from_value(value)


def instance_annotations(cls: type) -> dict[str, tuple[str, dict[str, Any]]]:
    """Each `self.name: T` in the class's methods, which Python drops, with its module's globals."""
    found = {}
    for namespace in reversed(namespaces(cls)):
        for member in list(namespace.values()):
            if type(member) is FunctionType:
                method = signatures.innermost(member)
                if type(method) is FunctionType and may_be_a_fixtures(method, cls):
                    for name, text in attribute_annotations(method.__code__).items():
                        found[name] = (text, method.__globals__)
    return found


def may_be_a_fixtures(method: FunctionType, cls: type) -> bool:
    """A framework's base class has much source and no columns."""
    package = cls.__module__.partition(".")[0]
    is_same_package = str(method.__module__).partition(".")[0] == package
    return is_same_package or is_users_file(method.__code__.co_filename)


def _getter(member: Any) -> Any:
    if isinstance(member, property):
        return member.fget
    return getattr(member, "func", None) if type(member).__name__ == "cached_property" else None


def _column_type(member: Any) -> object:
    """That of a Django field or an SQLAlchemy column."""
    package = type(member).__module__.partition(".")[0]
    if package == "django" and hasattr(member, "field"):
        kind = member.field.get_internal_type()
        for ending in sorted(_DJANGO_TYPES, key=len, reverse=True):
            if kind.endswith(ending):
                hint = resolve(_DJANGO_TYPES[ending], None, None)
                return Hint(Hint, (hint, None)) if member.field.null else hint
    if package == "sqlalchemy":
        try:
            hint = member.type.python_type
            return Hint(Hint, (hint, None)) if member.nullable else hint
        except (AttributeError, NotImplementedError):  # A relationship, or a custom type.
            return EMPTY
    return EMPTY
