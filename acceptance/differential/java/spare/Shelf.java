package spare;

/** A library with the name of another, which also hides a built-in method. */
public class Shelf {
  public String toString() { return "Shelf"; }
  public String shelved() { return "spare shelf"; }
  public String byArity(Object a, Object b, Object c) { return "spare shelf"; }
  public String getFixture() { return "spare shelf"; }
}
