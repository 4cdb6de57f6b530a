"""Why a player waits, in sentences that support can pass on."""
