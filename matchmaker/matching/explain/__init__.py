"""Why a ticket is still waiting."""
