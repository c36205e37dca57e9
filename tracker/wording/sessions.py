"""How a session and its replay are headed and sealed, in every form that shows one."""

from tracker.campaign.answers import Replay, Session


def session_title(session: Session) -> str:
    if not session.number:
        return "Outside any session"
    return f"Session {session.number}" + (f": {session.title}" if session.title else "")


def replay_title(replay: Replay) -> str:
    return f"{session_title(replay.session)}, {'as it stands now' if replay.corrected else 'as played'}"


def seals(replay: Replay) -> str:
    then = f" At the session's end it was {replay.seal_then}." if replay.seal_then != replay.seal else ""
    return f"Seal: {replay.seal} (keep it).{then}"
