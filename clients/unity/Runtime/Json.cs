#nullable enable
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml;
using System.Xml.Linq;

namespace RedisMatchmaker
{
    /// <summary>Any JSON value. What is missing, or of another type, reads as null.</summary>
    /// <remarks>The framework's reader uses no reflection, so code stripping cannot break it.</remarks>
    public readonly struct Json
    {
        private readonly XElement? _node;

        private Json(XElement? node) => _node = node;

        public bool IsNull => _node == null || Type == "null";
        public string? Text => Type == "string" ? _node!.Value : null;
        public double? Number => Type == "number" ? XmlConvert.ToDouble(_node!.Value) : (double?)null;
        public bool IsTrue => Type == "boolean" && _node!.Value == "true";
        public IEnumerable<Json> Items => Children("array").Select(child => new Json(child));
        public IEnumerable<string> Keys => Children("object").Select(KeyOf);
        public Json this[string key] => new Json(Children("object").FirstOrDefault(child => KeyOf(child) == key));

        private string? Type => (string?)_node?.Attribute("type");

        /// <summary>As JSON text, for instance for <c>JsonUtility.FromJson</c>.</summary>
        public override string ToString()
        {
            if (_node == null)
            {
                return "null";
            }
            using var bytes = new MemoryStream();
            using (var writer = JsonReaderWriterFactory.CreateJsonWriter(bytes))
            {
                writer.WriteNode(new XElement("root", _node.Attribute("type"), _node.Nodes()).CreateReader(), true);
            }
            return Encoding.UTF8.GetString(bytes.ToArray());
        }

        internal static Json Parse(string text)
        {
            var bytes = Encoding.UTF8.GetBytes(text);
            using var reader = JsonReaderWriterFactory.CreateJsonReader(bytes, XmlDictionaryReaderQuotas.Max);
            return new Json(XElement.Load(reader));
        }

        /// <summary>An object whose values are texts, booleans or lists of texts.</summary>
        internal static Json Of(params (string Key, object Value)[] fields) =>
            new Json(Node("root", "object", fields.Select(field => Node(field.Key, field.Value))));

        private static XElement Node(string name, object value) => value switch
        {
            bool flag => Node(name, "boolean", flag),
            IEnumerable<string> texts => Node(name, "array", texts.Select(text => Node("item", text))),
            _ => Node(name, "string", value),
        };

        private static XElement Node(string name, string type, object content) =>
            new XElement(name, new XAttribute("type", type), content);

        // The reader puts a key that is no XML name into an attribute.
        private static string KeyOf(XElement child) => (string?)child.Attribute("item") ?? child.Name.LocalName;

        private IEnumerable<XElement> Children(string type) =>
            Type == type ? _node!.Elements() : Enumerable.Empty<XElement>();
    }
}
