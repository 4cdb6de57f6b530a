#nullable enable
using System;

namespace RedisMatchmaker
{
    /// <summary>A refusal, or no answer at all. Branch on <see cref="Code"/>; the message is for people.</summary>
    public sealed class MatchmakerException : Exception
    {
        public MatchmakerException(string code, string message, double retryAfter = 0, Exception? cause = null)
            : base(message, cause)
        {
            Code = code;
            RetryAfter = retryAfter;
        }

        /// <summary>Such as conflict, not_found or locked_out. It is unavailable if no answer came.</summary>
        public string Code { get; }
        /// <summary>Seconds to wait before trying again.</summary>
        public double RetryAfter { get; }
        /// <summary>Whether the same call may succeed shortly.</summary>
        public bool IsTransient => Code == "unavailable" || Code == "rate_limited";
    }
}
