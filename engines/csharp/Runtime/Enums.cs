namespace Troupe
{
    public enum TroupeConnection { Connecting, Online, Reconnecting, Offline }

    public enum TroupeRole { Player, Spectator, Host }

    public enum TroupeEventType
    {
        Joined, Dropped, Ended, Snapshot, Delta, Status, Suggestions, Why, Audio, Layer,
        Ack, AckDue, Say, Tell, Chat, Choices, Start, Finish, Other, Cut, Command,
        Saved, Loaded,
    }

    public enum TroupeType { None, Bool, Int, Word, Text, Entity, Position, Number }

    public enum TroupeShape { Single, Set, Table }

    public enum TroupeChangeType { Entered, Left, Changed }
}
